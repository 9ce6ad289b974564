from companion.local.catalogue import load_catalogue
from companion.reflex.speech_acts import act_of
from models.training.speech_acts import examples


def test_the_head_still_fits_the_encoder(real_models, shared_scorer):
    """If this fails after the encoder was retrained, train the head again."""
    catalogue = load_catalogue(real_models)
    features = shared_scorer(catalogue).features
    lines = examples("tuning")
    right = sum(
        bool(act) == bool(act_of(text, features, expects_claim=False)) for act, text in lines
    )
    assert right >= 0.9 * len(lines)
