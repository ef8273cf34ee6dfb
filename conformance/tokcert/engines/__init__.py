"""Engines that need no adapter to be written: llama.cpp, and running servers."""
