"""The choice of engine, and handing cells from one to another."""
