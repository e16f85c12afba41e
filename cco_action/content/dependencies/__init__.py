"""The packages that manifests name."""
