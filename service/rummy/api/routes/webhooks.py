from flask_smorest import Blueprint

blueprint = Blueprint("webhooks", __name__)
