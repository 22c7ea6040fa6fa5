"""The exports that keep ids, replies and threads: a module for each platform.

Each has `recognises(source)` and `read(source, hints)`. `documents` reads their JSON, and `gathering` makes
one dataset of their chats.
"""
