"""The Design screen: a form that edits a design's document."""
