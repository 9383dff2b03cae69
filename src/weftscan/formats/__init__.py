"""Label formats: each one's reader beside its writer, and the choice between them."""
