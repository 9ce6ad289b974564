#!/bin/sh
# Undoes add-to-menu.sh. Your chats and this folder stay.
set -eu
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/companion

[ ! -L "$link" ] || rm "$link"
rm -f "$data/applications/companion.desktop" "$data/icons/hicolor/scalable/apps/companion.svg"
echo "Companion is out of your applications menu."
