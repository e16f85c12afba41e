"""A Change goes in and a Verdict comes out. Nothing here touches a disk, a network or a clock."""
