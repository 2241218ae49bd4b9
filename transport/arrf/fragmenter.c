#include "transport/arrf/fragmenter.h"

pq5_arrf_fragmenter pq5_arrf_cut(pq5_bytes answer, pq5_bytes question, size_t limit)
{
    pq5_arrf_fragmenter fragmenter = {.answer = answer, .fits = answer.size <= limit};
    if (!fragmenter.fits) {
        fragmenter.layout.size = (uint16_t)answer.size;
        fragmenter.layout.stride = pq5_arrf_stride(limit, question);
        pq5_arrf_digest(answer, fragmenter.layout.digest);
    }
    return fragmenter;
}

pq5_arrf_reply pq5_arrf_fragment(const pq5_arrf_fragmenter *fragmenter, uint16_t index)
{
    const pq5_arrf_layout *layout = &fragmenter->layout;
    if (fragmenter->fits || index >= pq5_arrf_fragment_count(layout))
        return (pq5_arrf_reply){.status = PQ5_ARRF_PAST_END};
    return (pq5_arrf_reply){
        .status = PQ5_ARRF_FRAGMENT,
        .layout = *layout,
        .index = index,
        .data = pq5_bytes_of(fragmenter->answer.data + (size_t)index * layout->stride,
                             pq5_arrf_fragment_size(layout, index)),
    };
}
