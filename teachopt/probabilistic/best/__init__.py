"""The best learner for a class: JDTD and WSCTD."""
