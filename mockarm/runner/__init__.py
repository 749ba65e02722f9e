"""Running a child command against the emulator."""
