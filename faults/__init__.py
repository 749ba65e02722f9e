"""The bundled fault profiles and reproduction cases, installed as mockarm.profiles."""
