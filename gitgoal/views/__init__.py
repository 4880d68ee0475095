"""Renderings of the one projection, by medium. The modules here hold what several media share."""
