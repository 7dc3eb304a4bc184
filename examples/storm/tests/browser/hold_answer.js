// Holds back the answer to the page's next request until `held.release()`. The answer arrives even
// if the page has aborted the request, as one that was already on its way would.

const realFetch = window.fetch;
const { promise: released, resolve: release } = Promise.withResolvers();

window.fetch = async (url, { signal }) => {
  window.fetch = realFetch;
  const answer = await (await realFetch(url)).json();
  window.held = { signal, release };
  await released;
  return { json: async () => answer };
};

// Each sentence that the burst shows from now on.
window.sentences = [];
new MutationObserver((changes) => {
  for (const change of changes) window.sentences.push(change.addedNodes[0].textContent);
}).observe(document.querySelector("#burst .sentence"), { childList: true });
