"""Page to Evidence to Record. Nothing here opens a file or a socket, or reads a clock."""
