"""Pages that join several MiniWoB++ tasks under one goal, for `rci bench PAGE.html`."""
