"""Prints encoder-outputs.txt: what PyTorch's own encoder layers make of SeededModel, in double precision."""
import numpy as np
import torch

WIDTH, HEADS, LAYERS, VOCABULARY, LONGEST_TEXT = 384, 12, 6, 1000, 128
drawn = 0


def tensor(shape, centre, spread):
    global drawn
    count = int(np.prod(shape))
    bits = np.arange(drawn + 1, drawn + count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    drawn += count
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return torch.from_numpy(centre + spread * ((bits >> np.uint64(48)) / 32768 - 1)).reshape(shape)


def linear(inputs, outputs, spread):
    return tensor((inputs, outputs), 0, spread).T, tensor((outputs,), 0, 0.125)


def norm():
    return tensor((WIDTH,), 1, 0.25), tensor((WIDTH,), 0, 0.125)


def load(module, values):
    module.weight.data, module.bias.data = values
    return module


def layer():
    block = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", 1e-12, dtype=torch.float64)
    weights, biases = zip(*[linear(WIDTH, WIDTH, spread) for spread in (0.125, 0.125, 0.0625)])
    block.self_attn.in_proj_weight.data, block.self_attn.in_proj_bias.data = torch.cat(weights), torch.cat(biases)
    load(block.self_attn.out_proj, linear(WIDTH, WIDTH, 0.0625))
    load(block.norm1, norm())
    load(block.linear1, linear(WIDTH, 4 * WIDTH, 0.0625))
    load(block.linear2, linear(4 * WIDTH, WIDTH, 0.03125))
    load(block.norm2, norm())
    return block


words, positions = tensor((VOCABULARY, WIDTH), 0, 1), tensor((LONGEST_TEXT, WIDTH), 0, 0.5)
token_type = tensor((WIDTH,), 0, 0.125)
model = torch.nn.Sequential(load(torch.nn.LayerNorm(WIDTH, 1e-12), norm()), *[layer() for _ in range(LAYERS)]).eval()

print("# Written by src/test/python/encoder_outputs.py. Each line is the vector of one text.")
for text, length in enumerate((LONGEST_TEXT, 3, 17, 17)):
    tokens = (101 * text + 37 * torch.arange(length)) % VOCABULARY
    mean = model(words[tokens] + positions[:length] + token_type).mean(0)
    print(" ".join(f"{value:.8f}" for value in (mean / mean.norm()).tolist()))
