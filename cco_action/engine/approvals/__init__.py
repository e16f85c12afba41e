"""What an approval covers, and approvals that are signed with an SSH key."""
