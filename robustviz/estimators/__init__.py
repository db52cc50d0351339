"""The scikit-learn estimators, and the catalogue that names them."""
