"""Reading, checking and writing the files that tokcert keeps."""
