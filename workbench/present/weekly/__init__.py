"""The parts of the weekly report and of a host's profile. The notebooks choose which to show, and in what order."""
