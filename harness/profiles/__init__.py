"""The ways in which the gateway's manual and its releases differ.

A profile is a record of named behaviours. Stages read the behaviour they need; none asks for the name.
"""

from harness.profiles.choosing import choose_profile, unrecorded, version_of
from harness.profiles.profile import Profile, WordEdges
from harness.profiles.releases import DOCUMENTED, LATEST, PROFILES, RELEASES

__all__ = [
    "DOCUMENTED",
    "LATEST",
    "PROFILES",
    "RELEASES",
    "Profile",
    "WordEdges",
    "choose_profile",
    "unrecorded",
    "version_of",
]
