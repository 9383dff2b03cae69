"""WNet: Qu, Di, Liang and Liu, Journal of Nanjing University 59(3), 2023. See docs/wnet.md."""
