"""Engines that give a second opinion on the default reading: Donut, and a vision-language model."""
