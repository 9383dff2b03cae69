"""MLflow: tracking, model versions and aliases."""
