"""The pieces of the GAN page. torch is loaded when a game first runs, not when the page opens."""
