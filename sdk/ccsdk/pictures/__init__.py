"""From any picture of one character to what a network sees. Training prepares its pictures here too."""

from ccsdk.pictures.framing import FRAME, fit, network_bytes, network_input
from ccsdk.pictures.loading import UNNAMED_PICTURE, LoadedPicture, Picture, load, pictures_in
from ccsdk.pictures.views import View, prepare, views
