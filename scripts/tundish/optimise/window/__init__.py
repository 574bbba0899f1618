"""The operating window: the widest ranges of the inputs about a design, within which the limits hold."""
