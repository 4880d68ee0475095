"""Whether results that look met were earned."""
