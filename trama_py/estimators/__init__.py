"""scikit-learn estimators behind the guards."""
