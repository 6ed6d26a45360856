"""What each preset trains, on what, and against which losses."""

from ccsdk_training.options import Options
from ccsdk_training.recipes.compact_writer import CompactWriterRecipe
from ccsdk_training.recipes.detector import DetectorRecipe
from ccsdk_training.recipes.rcgan import RcGanRecipe
from ccsdk_training.recipes.recipe import Recipe
from ccsdk_training.recipes.recognizer import RecognizerRecipe


def recipe_for(options: Options) -> type[Recipe]:
    if options.command == "detector":
        return DetectorRecipe
    if options.command == "em6":
        return RecognizerRecipe
    return RcGanRecipe if options.preset == "paper" else CompactWriterRecipe
