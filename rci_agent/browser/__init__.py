"""A real Chromium: launch, page view and gestures, shared by MiniWoB++ and live pages."""
