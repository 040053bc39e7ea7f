"""The C library's objects, one class each. Nothing here knows of scikit-learn or data frames."""
