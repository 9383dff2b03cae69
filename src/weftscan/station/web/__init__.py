"""The station over HTTP: the API, the pages, and who may reach them."""
