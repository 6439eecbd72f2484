"""The full-screen interface. It reads run folders and never runs a trial itself."""
