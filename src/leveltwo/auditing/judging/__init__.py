"""From predictions on many data sets to the three answers."""
