"""Who the authors of a history are. Mining keeps signatures, and people are told when reading."""
