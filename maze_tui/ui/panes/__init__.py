"""The widgets of the main screen: one for each pane that `drawing` knows."""
