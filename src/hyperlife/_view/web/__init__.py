"""The page behind `hyperlife view`.

Each tab has a WebSocket, and behind it a `Session` with a thread and a universe of its own. The
session does all the arithmetic; the page sends gestures in pixels and paints what comes back.
"""
