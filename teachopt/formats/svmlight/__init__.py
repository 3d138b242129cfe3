"""Lines of `index:value` pairs: rankings by query, and LIBSVM's rows with a class."""
