"""Reference implementation of `decoding.distribution`, in 50-digit arithmetic, sharing no code."""

from decimal import Decimal, localcontext


def compute_distribution(logits, temperature=1.0, top_k=None, top_p=None, min_p=None):
    with localcontext(prec=50):
        weights = [(Decimal(float(logit)) / Decimal(temperature)).exp() for logit in logits]
        # The sort is stable, even in reverse, so the lower index wins a tie.
        kept_ids = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[:top_k]
        if top_p is not None and top_p < 1:
            threshold = (Decimal(top_p) - Decimal("1e-12")) * sum(weights[i] for i in kept_ids)
            cumulative_sum = 0
            for kept_count, token_id in enumerate(kept_ids, 1):
                cumulative_sum += weights[token_id]
                if cumulative_sum >= threshold:
                    kept_ids = kept_ids[:kept_count]
                    break
        if min_p is not None:
            min_weight = Decimal(min_p) * max(weights)
            kept_ids = [token_id for token_id in kept_ids if weights[token_id] >= min_weight]
        total_weight = sum(weights[token_id] for token_id in kept_ids)
        probs = [0.0] * len(weights)
        for token_id in kept_ids:
            probs[token_id] = float(weights[token_id] / total_weight)
        return probs
