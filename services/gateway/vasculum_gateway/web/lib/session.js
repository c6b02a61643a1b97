// The key. It lives as long as the tab, unless the user asks to stay signed in.
const NAME = "vasculum-key";
const otherTabs = new BroadcastChannel(NAME);

export const currentKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

export function signIn(key, stay = false) {
  forget();
  (stay ? localStorage : sessionStorage).setItem(NAME, key);
  announce();
}

export function signOut(reason) {
  otherTabs.postMessage({ ended: currentKey() });
  forget();
  announce(reason);
}

/** Takes the key from a sign-in link, and the link from the address bar and the tab's history. */
export function signInFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname);
  signIn(key);
}

function forget() {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}

function announce(reason) {
  dispatchEvent(new CustomEvent("session", { detail: reason }));
}

// A sheet opened in a new tab gets the key from a tab that has one.
otherTabs.onmessage = ({ data }) => {
  if (data.wanted && currentKey()) otherTabs.postMessage({ key: currentKey() });
  if (data.key && !currentKey()) signIn(data.key);
  if (data.ended && [data.ended, null].includes(currentKey())) {
    forget();
    announce();
  }
};

signInFromLink();
addEventListener("hashchange", signInFromLink);
if (!currentKey()) otherTabs.postMessage({ wanted: true });
