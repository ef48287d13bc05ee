// Has `fetch` follow this machine's proxy settings and trust its authorities, as cliq/network.py does.
import { readFileSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import tls from 'node:tls';
import { Agent, Pool, ProxyAgent, setGlobalDispatcher } from 'undici';

const { SSL_CERT_FILE, SSL_CERT_DIR } = process.env;

export function useMachinesNetwork() {
  tls.setDefaultCACertificates([...authorities(), ...tls.getCACertificates('extra')]);
  const factory = (origin, options) => {
    const uri = proxyFor(new URL(origin));
    return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
  };
  setGlobalDispatcher(new Agent({ factory }));
}

function authorities() {
  if (SSL_CERT_FILE) return readFileSync(SSL_CERT_FILE, 'utf8').match(/-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+/g) ?? [];
  return [...tls.getCACertificates('system'), ...(SSL_CERT_DIR ? [] : tls.getCACertificates('bundled'))];
}

function proxyFor(url) {
  const setting = (kind) => process.env[`${kind}_proxy`] ?? process.env[`${kind.toUpperCase()}_PROXY`] ?? '';
  const proxy = (setting(url.protocol.slice(0, -1)) || setting('all')).trim();
  const exemptions = setting('no').toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!proxy || exemptions.some((entry) => exempts(entry, url))) return null;
  return proxy.includes('://') ? proxy.replace(/^socks(5h)?:/i, 'socks5:') : `http://${proxy}`;
}

/** undici's own reading of NO_PROXY knows no networks. */
function exempts(entry, url) {
  const bare = (host) => host.replace(/[[\]]|\.$/g, '');
  const named = entry.replace(/^\w+:\/\/|\/$/g, '');
  const [, place = named, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(named) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const [host, [address, bits]] = [bare(url.hostname), bare(place).split('/')];
  const version = isIP(address);
  if (version) {
    const [network, most] = [new BlockList(), version === 4 ? 32 : 128];
    network.addSubnet(address, /^\d+$/.test(bits) ? Math.min(bits, most) : most, `ipv${version}`);
    return isIP(host) === version && network.check(host, `ipv${version}`);
  }
  const domain = address.replace(/^\*/, '');
  return place === '*' || host === domain || host.endsWith(`.${domain.replace(/^\./, '')}`);
}
