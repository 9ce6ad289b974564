"""Stand-ins for the reply model: a small one for the real worker, and a scripted worker."""

import asyncio
import shutil
import tempfile
from pathlib import Path

import psutil
from filelock import FileLock

from companion.local.gguf_export import export_gguf
from companion.local.manifest import load_manifest
from companion.local.replies.protocol import WriteLine, WriteText, WrittenLine

CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\n' + message.content + '<|im_end|>\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def small_instruct_model(models):
    """SmolLM2-135M-Instruct as a GGUF, made once from the download that the reflex needs anyway."""
    target = models / "tests" / "small-instruct.gguf"
    target.parent.mkdir(exist_ok=True)
    with FileLock(target.with_suffix(".lock")), tempfile.TemporaryDirectory() as folder:
        if not target.exists():
            source = Path(folder, "source")
            shutil.copytree(load_manifest().writer.folder(models), source)
            (source / "chat_template.jinja").write_text(CHATML, "utf-8")
            export_gguf(source, partial := target.with_suffix(".part"), at_four_bits=())
            partial.replace(target)
    return target


def is_reply_model_running():
    children = psutil.Process().children()
    return any("companion.local.replies.worker" in child.cmdline() for child in children)


class ScriptedWorker:
    """Takes the process's place where a test must decide what the model writes."""

    def __init__(self, monkeypatch, folder):
        self.lines, self.requests, self.closed, self.seconds = [], [], 0, 0
        self.usual = lambda: f"Number {len(self.requests)}."
        self.in_background = lambda prompt: ""  # what it writes for a job
        path = folder / "scripted.gguf"
        path.write_bytes(b"GGUF")
        self.settings = {"local_replies": True, "reply_model": str(path)}
        client = "companion.conversation.reply_models.local.ReplyClient"
        monkeypatch.setattr(client, lambda path, on_gpu: self)

    def will(self, *lines):
        """A line that ends in a line break has another after it."""
        self.lines += lines

    @property
    def prompts(self):
        """The text of each prompt that it was asked to write for."""
        return [spelt(each.prompt) for each in self.requests if is_for_a_bubble(each)]

    @property
    def jobs(self):
        return [each for each in self.requests if isinstance(each, WriteText)]

    async def ask(self, request):
        self.requests.append(request)
        if isinstance(request, WriteText):
            await asyncio.sleep(self.seconds)
            return WrittenLine(self.in_background(request.prompt))
        if not is_for_a_bubble(request):
            return WrittenLine()
        await asyncio.sleep(self.seconds)
        line = self.lines.pop(0) if self.lines else self.usual()
        return WrittenLine(line.strip(), is_last=not line.endswith("\n"))

    async def close(self):
        self.closed += 1


def is_for_a_bubble(request):
    return isinstance(request, WriteLine)


def spelt(prompt):
    return prompt.system + "".join(f"<{turn.role}>{turn.text}" for turn in prompt.turns)
