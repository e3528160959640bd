"""Tables, the data sets read from them, and their splits. Nothing here loads scikit-learn."""
