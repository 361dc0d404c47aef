"""Which rule a training follows, and where it departs from it.

A bug is reported only on exact evidence: the updates fit a known mistake. Whatever fits nothing
is `unexplained`, as a correct script may do many things that no rule here describes.
"""
