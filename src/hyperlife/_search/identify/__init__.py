"""What one pattern becomes."""
