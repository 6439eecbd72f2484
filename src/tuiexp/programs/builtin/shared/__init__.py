"""Parts that several built-ins use."""
