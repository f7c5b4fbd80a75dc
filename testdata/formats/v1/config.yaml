collector: http://127.0.0.1:4319
hung_after: 45s
max_frame_size: 64MiB
