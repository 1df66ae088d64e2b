"""The spec's examples. Wherever they can be, they are made by the code that makes real replies."""
