"""What cco objects to. Nothing here touches a disk, a network or a clock."""
