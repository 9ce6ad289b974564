#!/bin/sh
# Puts this folder's Companion in your applications menu. Run it again if you move the folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/companion

if [ -e "$link" ] && [ ! -L "$link" ]; then
    echo "Another program is at $link. Nothing was changed." >&2
    exit 1
fi
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sfn "$here/companion" "$link"
cp "$here/_internal/assets/icons/companion.svg" "$data/icons/hicolor/scalable/apps/"
# The menu's PATH may lack the link's folder. Going through ~ spares quoting the user's name.
sed 's|^Exec=.*|Exec=sh -c "exec ~/.local/bin/companion"|' "$here/_internal/companion.desktop" \
    >"$data/applications/companion.desktop"
echo "Companion is in your applications menu."
