"""What a running gateway really did, read from its state folder.

json_store, sqlite_store    find each session's transcript, and the group that it belongs to
transcripts, envelopes      turn a transcript's events into `StoredTurn`s
reading                     joins the stores, and counts a turn that is stored twice once
origin                      adds the config, and the release that wrote each turn
answers, tables             what reached the group, and the measured figures
chats, replaying            the stored messages, played through the harness
hindsight, fitting          what follows from the measured and the replayed together
"""
