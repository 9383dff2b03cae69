"""Where the station's frames come from: watched folders, video files, streams and devices."""
