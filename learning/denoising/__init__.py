"""Denoising images that were never stored, with a memory of clean patches.

Images here are float32 (height, width, channels), with contrasts like those of 8-bit photos.
"""
