"""The HTTP server: the LibreTranslate API, classifiers, and one page to try them on."""
